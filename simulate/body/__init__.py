"""Her tissue on its chest wall, unloaded and in each pose: all that does not depend on the plan."""
