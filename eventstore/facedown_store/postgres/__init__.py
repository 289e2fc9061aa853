"""The store in Postgres. No session holds any state, so PgBouncer can pool by transaction."""
