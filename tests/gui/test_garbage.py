import gc

from tagbrowser.gui.app import garbage


def test_a_full_collection_waits_for_a_pause(user, monkeypatch):
    collector, made = user.window.findChild(garbage.Collector), []
    collector.stop()
    monkeypatch.setattr(garbage, "DUE", 0)
    with monkeypatch.context() as patch:
        patch.setattr(gc, "collect", lambda: made.append(True))
        for name in ("blue1.jpg", "blue2.jpg"):
            user.click_photo(name)
            collector.look()
        assert not made
        collector.look()
        assert made
