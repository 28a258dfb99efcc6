package reference

import (
	"context"
	"strconv"

	"github.com/redis/go-redis/v9"
)

func (s Stores) movedKey() string { return s.Sale.Key("moved") }

// transfer moves stock to another segment, and returns how much. The sending is confirmed before anything is received,
// so a failover can delay units but never double them. A worker finishes a transfer that broke off.
func (s Stores) transfer(ctx context.Context, to Stores, needed int64) (int64, error) {
	keys := []string{s.stockKey(), s.movedKey(), s.Sale.Key("sent")}
	result, err := s.Redis.Script(ctx, sendScript, keys, to.Sale.Segment, needed)
	if err != nil {
		return 0, err
	}
	sent, err := result.Int64Slice()
	if err != nil || sent[0] == 0 {
		return 0, err
	}
	return sent[0], to.receive(ctx, s, sent[1])
}

func (s Stores) receive(ctx context.Context, from Stores, total int64) error {
	keys := []string{s.stockKey(), s.movedKey(), s.Sale.Key("received")}
	_, err := s.Redis.Script(ctx, receiveScript, keys, from.Sale.Segment, total)
	return err
}

// totals reads a segment's running totals, "sent" or "received", by the other segment's number.
func (s Stores) totals(ctx context.Context, which string) (map[int]int64, error) {
	var fields *redis.MapStringStringCmd
	err := s.Redis.Confirmed(ctx, func(pipe redis.Pipeliner) { fields = pipe.HGetAll(ctx, s.Sale.Key(which)) })
	if err != nil {
		return nil, err
	}
	totals := map[int]int64{}
	for other, total := range fields.Val() {
		segment, _ := strconv.Atoi(other)
		totals[segment], _ = strconv.ParseInt(total, 10, 64)
	}
	return totals, nil
}
