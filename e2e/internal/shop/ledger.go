package shop

import "context"

// The SQL is what SQLite and MariaDB have in common.

type sqlStatement struct {
	text string
	args []any
}

func statement(text string, args ...any) sqlStatement { return sqlStatement{text, args} }

func (s *Shop) createTables() {
	s.commit(statement("CREATE TABLE sales (id INT PRIMARY KEY, stock INT NOT NULL)"))
	s.commit(statement("CREATE TABLE orders " +
		"(id BIGINT PRIMARY KEY, sale_id INT NOT NULL, user_id BIGINT NOT NULL, status INT NOT NULL)"))
}

func (s *Shop) reset(stock int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cache, s.holders, s.stored, s.queue = stock, map[string]int64{}, map[int64]bool{}, nil
	s.commit(statement("DELETE FROM orders"), statement("DELETE FROM sales"),
		statement("INSERT INTO sales VALUES (7, ?)", stock))
	if s.Redis != nil {
		s.check(s.Redis.HSet(context.Background(), "sale:7", "stock", stock).Err())
	}
}

func (s *Shop) store(o order) {
	s.commit(statement("INSERT INTO orders VALUES (?, 7, ?, ?)", o.id, o.user, unpaid),
		statement("UPDATE sales SET stock = stock - ?", o.deducted))
	s.stored[o.id] = true
}

func (s *Shop) commit(statements ...sqlStatement) {
	tx, err := s.Ledger.Begin()
	if s.check(err); err != nil {
		return
	}
	for _, each := range statements {
		_, err := tx.Exec(each.text, each.args...)
		s.check(err)
	}
	s.check(tx.Commit())
}

// check fails the test, so that an error in the shop itself is not taken for the flaw that was asked for.
func (s *Shop) check(err error) {
	if err != nil {
		s.t.Errorf("the shop failed: %v", err)
	}
}
