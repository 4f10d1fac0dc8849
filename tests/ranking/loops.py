"""The formulas of Li et al. as literal loops over plain lists, for the tests and the benchmark to compare with.

`photos` is the graph's tag sets, `similarity` their similarities, and `library` every photo's tag set.
Each method returns its scores in the order of the sorted tags.
"""

import math


def pearson(a, b):
    a = [x - sum(a) / len(a) for x in a]
    b = [x - sum(b) / len(b) for x in b]
    product = sum(x * y for x, y in zip(a, b, strict=True))
    return max(product / math.sqrt(sum(x * x for x in a) * sum(y * y for y in b)), 0)


def holders(library):
    """The photos with each tag. The paper computes these in advance."""
    return {tag: {i for i, tags in enumerate(library) if tag in tags} for tag in set().union(*library)}


def cooccurrence(having, u, v):
    both = len(having[u] & having[v])
    return 0 if u == v else both / len(having[u]) + both / len(having[v])


def mcka(photos, similarity, having, votes=25, ks=9, kd=11, kr=4):
    tags = sorted(set().union(*photos))
    score = dict.fromkeys(tags, 0.0)
    for u in tags:
        stability = ks / (ks + abs(ks - math.log(len(having[u]))))
        weight = {v: round(cooccurrence(having, u, v), 12) for v in tags}
        top = sorted((v for v in tags if weight[v]), key=weight.get, reverse=True)[:votes]
        for r, v in enumerate(top, 1):
            score[v] += stability * kr / (kr + (r - 1))
    return [score[v] * kd / (kd + abs(kd - math.log(len(having[v])))) for v in tags]


def rwba(photos, similarity, having, gamma=0.15, iterations=10):
    tags = sorted(set().union(*photos))
    c = {u: sum(cooccurrence(having, u, v) for v in tags) for u in tags}
    total = sum(c.values())
    start = {u: c[u] / total for u in tags}
    s = {u: [similarity[i] for i, held in enumerate(photos) if u in held] for u in tags}
    step = {}
    for v in tags:
        r = {u: math.exp(-sum(abs(i - j) for i in s[v] for j in s[u]) / (len(s[v]) * len(s[u]))) for u in tags}
        total = sum(r.values())
        step[v] = {u: r[u] / total for u in tags}
    p = start
    for _ in range(iterations):
        p = {u: gamma * start[u] + (1 - gamma) * sum(p[v] * step[v][u] for v in tags) for u in tags}
    return [p[u] for u in tags]


def isaa(photos, similarity, having, eta=0.15):
    def cosine(a, b):
        return len(a & b) / math.sqrt(len(a) * len(b)) if a and b else 0

    cs = [sum(cosine(a, b) * s for b, s in zip(photos, similarity, strict=True)) / len(photos) for a in photos]
    floor = min(cs) + (max(cs) - min(cs)) * eta
    kept = [i for i in range(len(photos)) if cs[i] > floor]
    return [sum(similarity[i] for i in kept if u in photos[i]) / len(kept) for u in sorted(set().union(*photos))]


def mmra(photos, similarity, having, alpha=0.2, beta=0.8, delta=2, iterations=10):
    def phi(values):
        low, high = min(values), max(values)
        return [(value - low) / (high - low) if high > low else float(high > 0) for value in values]

    tags = sorted(set().union(*photos))
    local = [sum(u in held for held in photos) for u in tags]
    c = phi([n / len(having[u]) if n > delta else 0 for u, n in zip(tags, local, strict=True)])
    s = phi(similarity)
    of_tag, of_photo = c, s
    for _ in range(iterations):
        next_tag = [
            alpha * c[u] + (1 - alpha) * sum(s[i] * of_photo[i] for i, held in enumerate(photos) if tag in held)
            for u, tag in enumerate(tags)
        ]
        next_photo = [
            beta * s[i] + (1 - beta) * sum(c[u] * of_tag[u] for u, tag in enumerate(tags) if tag in held)
            for i, held in enumerate(photos)
        ]
        of_tag, of_photo = phi(next_tag), phi(next_photo)
    return of_tag
