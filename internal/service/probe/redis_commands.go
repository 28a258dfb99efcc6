package probe

// redisCommand describes a Redis command that writes nothing.
type redisCommand struct {
	gives replyShape
	keys  func(args []any) []any // nil if they are not known, as in a script
}

type replyShape int

const (
	oneNumber replyShape = iota
	numberList
	countFirst  // a summary that starts with a count
	namedFields // names and values, or a list of such
	streamEntries
)

var redisCommands = func() map[string]redisCommand {
	first := func(args []any) []any { return args[1:2] }
	all := func(args []any) []any { return args[1:] }
	second := func(args []any) []any { return args[min(2, len(args)-1):][:1] } // after a subcommand
	commands := map[string]redisCommand{}
	for _, group := range []struct {
		redisCommand
		names []string
	}{
		{redisCommand{oneNumber, first}, []string{
			"GET", "GETRANGE", "STRLEN", "GETBIT", "BITCOUNT", "BITPOS", "HGET", "HLEN", "HSTRLEN", "HEXISTS",
			"LLEN", "LINDEX", "LPOS", "SCARD", "SISMEMBER", "ZCARD", "ZSCORE", "ZCOUNT", "ZLEXCOUNT", "ZRANK",
			"ZREVRANK", "XLEN", "TTL", "PTTL", "JSON.GET",
		}},
		{redisCommand{oneNumber, all}, []string{"EXISTS", "PFCOUNT"}},
		{redisCommand{oneNumber, nil}, []string{"EVAL_RO", "EVALSHA_RO", "FCALL_RO", "SINTERCARD", "ZINTERCARD"}},
		{redisCommand{numberList, first}, []string{
			"HMGET", "HVALS", "HKEYS", "LRANGE", "SMEMBERS", "SMISMEMBER", "ZMSCORE", "ZRANGE", "ZREVRANGE",
			"ZRANGEBYSCORE", "ZREVRANGEBYSCORE", "BITFIELD_RO",
		}},
		{redisCommand{numberList, all}, []string{"MGET", "SDIFF", "SINTER", "SUNION"}},
		{redisCommand{countFirst, first}, []string{"XPENDING"}},
		{redisCommand{namedFields, first}, []string{"HGETALL"}},
		{redisCommand{namedFields, second}, []string{"XINFO"}},
		{redisCommand{streamEntries, first}, []string{"XRANGE", "XREVRANGE"}},
	} {
		for _, name := range group.names {
			commands[name] = group.redisCommand
		}
	}
	return commands
}()

func (s replyShape) hasFields() bool { return s == namedFields || s == streamEntries }

// counted is the count of a summary, and any other reply as it is.
func (s replyShape) counted(reply any) any {
	if list, _ := reply.([]any); s == countFirst && len(list) > 0 {
		return list[0]
	}
	return reply
}

// forJSON makes objects of names and values, which RESP3 gives as a map and RESP2 as a flat list.
func forJSON(reply any, inPairs bool) any {
	object := map[string]any{}
	switch reply := reply.(type) {
	case map[any]any:
		for name, value := range reply {
			object[plainText(name)] = forJSON(value, false)
		}
		return object
	case []any:
		if inPairs && startsWithName(reply) {
			for i := 1; i < len(reply); i += 2 {
				object[plainText(reply[i-1])] = forJSON(reply[i], false)
			}
			return object
		}
		list := make([]any, len(reply))
		for i, item := range reply {
			list[i] = forJSON(item, inPairs)
		}
		return list
	}
	return reply
}

func startsWithName(list []any) bool {
	if len(list) == 0 {
		return false
	}
	_, isName := list[0].(string)
	return isName
}
