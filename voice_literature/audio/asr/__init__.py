"""Automatic speech recognition: voice activity detection, endpointing and Vosk decoding."""
