"""The Facedown API, generated from its protos."""
