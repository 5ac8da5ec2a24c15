"""Play a setup many times through the engine, to see whether it is fair."""
