package store

import (
	"context"
	"database/sql"
	"sync"
)

// statementCache runs the queries of a pool as prepared statements, which live until the pool is closed.
type statementCache struct {
	*sql.DB
	statementsByQuery sync.Map
}

func (c *statementCache) getStatement(ctx context.Context, query string) (*sql.Stmt, error) {
	cached, isCached := c.statementsByQuery.Load(query)
	if isCached {
		return cached.(*sql.Stmt), nil
	}
	statement, err := c.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	cached, isCached = c.statementsByQuery.LoadOrStore(query, statement)
	if isCached {
		err = statement.Close() //nolint:sqlclosecheck // only a duplicate is closed
	}
	return cached.(*sql.Stmt), err
}

func (c *statementCache) QueryContext(ctx context.Context, query string, arguments ...any) (*sql.Rows, error) {
	statement, err := c.getStatement(ctx, query) //nolint:sqlclosecheck // the cache owns the statement
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, arguments...)
}

func (c *statementCache) QueryRowContext(ctx context.Context, query string, arguments ...any) *sql.Row {
	statement, err := c.getStatement(ctx, query) //nolint:sqlclosecheck // the cache owns the statement
	if err != nil {
		// Only database/sql can construct a Row that contains an error.
		return c.DB.QueryRowContext(ctx, query, arguments...)
	}
	return statement.QueryRowContext(ctx, arguments...)
}
