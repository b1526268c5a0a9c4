"""Audio I/O: devices, echo cancellation, speech recognition and speech synthesis."""
