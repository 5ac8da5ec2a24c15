"""What a text's sender newly wrote, apart from quotes and signatures."""
