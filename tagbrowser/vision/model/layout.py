"""The files of an installed model."""

MANIFEST = "manifest.json"
TOKENIZER = "tokenizer.model"
TOKEN_TABLE = "tokens.npy"
