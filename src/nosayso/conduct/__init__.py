"""How an agent behaves from one event to the next."""
