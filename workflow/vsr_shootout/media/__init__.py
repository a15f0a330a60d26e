"""The one place that decodes and encodes. Frames are uint8 RGB arrays [H, W, 3], and always come as a stream."""
