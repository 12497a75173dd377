"""The nouns that every module shares: event, rule, finding, policy, tree, check and ledger."""
