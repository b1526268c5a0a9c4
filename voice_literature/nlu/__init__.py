"""Natural language understanding: text or recognition hypotheses to an `Intent`. No I/O."""
