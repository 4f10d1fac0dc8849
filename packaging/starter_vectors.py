"""Rebuilds resources/starter-vectors.npz with the installed model, after a change to the vocabulary or the names."""

import numpy as np

from tagbrowser.core.bundled import resource
from tagbrowser.indexing.text_vectors import embedded
from tagbrowser.settings import locations
from tagbrowser.suggesting.keyword_texts import shipped_texts
from tagbrowser.vision.siglip import starter_vectors
from tagbrowser.vision.siglip.encoder import Encoder

if __name__ == "__main__":
    encoder = Encoder(locations(None).model)
    found = embedded(encoder, shipped_texts())
    texts, vectors = np.frombuffer("\n".join(found).encode(), np.uint8), np.array(list(found.values()), np.float16)
    np.savez(resource(starter_vectors.FILE), model=encoder.model.id, texts=texts, vectors=vectors)
