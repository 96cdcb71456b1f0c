"""SERVER: a broker that knows no client and no service in advance."""
