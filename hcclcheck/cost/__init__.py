"""How long a correct algorithm takes on a model of the network, and why not less."""
