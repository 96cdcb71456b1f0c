"""The sound of the Bell Tower: one stroke, as a sum of decaying sine waves."""

import io
import wave

import numpy as np

RATE = 8000  # samples/s
SECONDS = 2.0
PRIME = 392.0  # Hz
# A tuned bell's hum, prime, tierce, quint and nominal: multiple of the prime, loudness, decay in s.
PARTIALS = ((0.5, 0.5, 0.9), (1.0, 0.6, 0.6), (1.2, 0.5, 0.5), (1.5, 0.2, 0.3), (2.0, 0.7, 0.35))


def stroke() -> bytes:
    """A WAV file."""
    time = np.arange(round(RATE * SECONDS)) / RATE
    sound = np.zeros_like(time)
    for multiple, loudness, decay in PARTIALS:
        sound += loudness * np.sin(2 * np.pi * PRIME * multiple * time) * np.exp(-time / decay)
    sound *= np.minimum(1, 5 * (SECONDS - time))  # so that it ends without a click
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, RATE, len(sound), "NONE", ""))
        writer.writeframes(np.round(sound / np.abs(sound).max() * 24_000).astype("<i2").tobytes())
    return file.getvalue()
