"""Rebuilds resources/starter-vectors.npz with the installed model, after a change to the vocabulary or the names."""

from tagbrowser.indexing.text_vectors import embedded
from tagbrowser.settings import locations
from tagbrowser.suggesting.shared import shipped_texts
from tagbrowser.vision.siglip import starter_vectors
from tagbrowser.vision.siglip.encoder import Encoder

if __name__ == "__main__":
    starter_vectors.save(embedded(Encoder(locations(None).model), shipped_texts()))
