"""Finding errors in annotation, by models that have not seen the labels that they judge."""
