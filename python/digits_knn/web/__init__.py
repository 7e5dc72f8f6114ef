"""The page of `digits-knn draw`, and its server. No other command imports this."""
