"""Text to speech: the speech engines, sound cues and the stereo mix."""
