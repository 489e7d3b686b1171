"""These services are for scoring only: nobody who changes treecall reads their tasks or failures."""
