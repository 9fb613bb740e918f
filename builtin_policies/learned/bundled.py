"""The weights that come with Arena."""

from pathlib import Path

BUNDLED_NTUPLE = Path(__file__).parent / "weights" / "ntuple.safetensors"
BUNDLED_NNUE = BUNDLED_NTUPLE.with_name("nnue.safetensors")
