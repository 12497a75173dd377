"""What a text costs a model."""


def weight(text: str) -> int:
    """An estimate, as each model counts in its own way: four bytes a token, which also holds roughly outside ASCII."""
    return (len(text.encode(errors="replace")) + 3) // 4
