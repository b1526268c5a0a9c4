"""The first code that the bundle's programs run."""

from voice_literature.cli.bundled import run_bundle

raise SystemExit(run_bundle())
