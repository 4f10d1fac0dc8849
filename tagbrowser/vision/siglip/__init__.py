"""SigLIP 2 on ONNX Runtime: `install` fetches and prepares it, and `encoder` runs it."""
