package proxy

import (
	"crypto/sha1"
	"encoding/hex"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// redisEffects has no effect for housekeeping. A command that is not listed commits a write.
var redisEffects = func() map[string]Effect {
	effects := map[string]Effect{}
	for effect, names := range map[Effect]string{
		0: `PING ECHO HELLO AUTH SELECT CLIENT INFO ROLE SCRIPT FUNCTION CLUSTER SENTINEL MULTI UNWATCH RESET QUIT
			SUBSCRIBE PSUBSCRIBE SSUBSCRIBE UNSUBSCRIBE PUNSUBSCRIBE SUNSUBSCRIBE PUBSUB COMMAND CONFIG ACL ASKING
			READONLY READWRITE TIME DBSIZE MEMORY OBJECT SLOWLOG LATENCY DEBUG MODULE LASTSAVE REPLCONF XGROUP XINFO`,
		Reads: `GET MGET GETRANGE SUBSTR STRLEN LCS GETBIT BITCOUNT BITPOS BITFIELD_RO EXISTS TYPE TTL PTTL EXPIRETIME
			PEXPIRETIME KEYS SCAN RANDOMKEY DUMP TOUCH WATCH SORT_RO HGET HMGET HGETALL HEXISTS HKEYS HVALS HLEN HSTRLEN
			HSCAN HRANDFIELD HTTL HPTTL LINDEX LLEN LRANGE LPOS SCARD SISMEMBER SMISMEMBER SMEMBERS SRANDMEMBER SSCAN
			SDIFF SINTER SINTERCARD SUNION ZCARD ZCOUNT ZLEXCOUNT ZSCORE ZMSCORE ZRANK ZREVRANK ZRANGE ZREVRANGE
			ZRANGEBYSCORE ZREVRANGEBYSCORE ZRANGEBYLEX ZREVRANGEBYLEX ZRANDMEMBER ZSCAN ZDIFF ZINTER ZINTERCARD ZUNION
			XLEN XRANGE XREVRANGE XPENDING PFCOUNT GEOPOS GEODIST GEOHASH GEOSEARCH EVAL_RO EVALSHA_RO FCALL_RO
			BF.EXISTS BF.MEXISTS CF.EXISTS JSON.GET JSON.MGET`,
		RollsBack: `DISCARD`,
		Publishes: `XADD LPUSH RPUSH LPUSHX RPUSHX PUBLISH SPUBLISH`,
		Receives: `XREAD XREADGROUP XCLAIM XAUTOCLAIM LPOP RPOP BLPOP BRPOP LMPOP BLMPOP LMOVE BLMOVE RPOPLPUSH
			BRPOPLPUSH`,
		Acknowledges: `XACK XACKDEL`,
		Confirms:     `WAIT WAITAOF`,
	} {
		for name := range strings.FieldsSeq(names) {
			effects[name] = effect
		}
	}
	return effects
}()

var (
	redisCommand = regexp.MustCompile(`^[A-Z][A-Z_.]{0,31}$`)
	scriptHash   = regexp.MustCompile(`^[0-9a-fA-F]{40}$`)
)

// describeRedis returns nil for housekeeping. The name is in upper case.
func describeRedis(name string, args []string) *Call {
	effect, listed := redisEffects[name]
	if listed && effect == 0 || !redisCommand.MatchString(name) {
		return nil
	}
	if !listed {
		effect = Commits
	}
	script := "?"
	switch first := strings.Join(span(args, 0, 1), ""); name {
	case "EVAL", "EVAL_RO":
		sum := sha1.Sum([]byte(first))
		name, script = strings.Replace(name, "EVAL", "EVALSHA", 1), hex.EncodeToString(sum[:4])
	case "EVALSHA", "EVALSHA_RO":
		if scriptHash.MatchString(first) {
			script = strings.ToLower(first[:8])
		}
	case "FCALL", "FCALL_RO":
		script = first
	default:
		return newCall(Asked, effect, strings.Clone(name), redisKeys(name, args)...)
	}
	return &Call{Command: name, Shape: shapeOf(name+" "+script, counted(args, 1)), Form: Asked, Effect: effect}
}

// redisKeys returns the arguments that name a key, a channel or a consumer group.
func redisKeys(name string, args []string) []string {
	switch name {
	case "WAIT", "WAITAOF", "SCAN", "FLUSHDB", "FLUSHALL", "MIGRATE":
		return nil
	case "DEL", "UNLINK", "EXISTS", "MGET", "WATCH", "TOUCH":
		return args
	case "BLPOP", "BRPOP", "BZPOPMIN", "BZPOPMAX":
		return span(args, 0, len(args)-1)
	case "LMPOP", "ZMPOP", "SINTERCARD", "ZDIFF", "ZINTER", "ZINTERCARD", "ZUNION":
		return counted(args, 0)
	case "BLMPOP", "BZMPOP":
		return counted(args, 1)
	case "XACK", "XACKDEL", "XCLAIM", "XAUTOCLAIM", "XPENDING", "LMOVE", "BLMOVE", "RPOPLPUSH", "BRPOPLPUSH", "SMOVE",
		"RENAME", "RENAMENX":
		return span(args, 0, 2)
	case "XREAD":
		return redisStreams(args)
	case "XREADGROUP": // GROUP, the group and the consumer come first
		return slices.Concat(redisStreams(span(args, 3, len(args))), span(args, 1, 1))
	}
	return span(args, 0, 1)
}

func redisStreams(args []string) []string {
	at := slices.IndexFunc(args, func(arg string) bool { return strings.EqualFold(arg, "STREAMS") }) + 1
	return span(args, at, (len(args)-at)/2) // an id for each follows
}

// counted returns the keys that follow their count.
func counted(args []string, at int) []string {
	count, _ := strconv.Atoi(strings.Join(span(args, at, 1), "")) // Redis refuses what is not a number
	return span(args, at+1, count)
}

// span returns up to count arguments.
func span(args []string, from, count int) []string {
	args = args[min(from, len(args)):]
	return args[:max(min(count, len(args)), 0)]
}
