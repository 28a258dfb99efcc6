package chaos

import "time"

var anyReplyDrop = Kind{
	Name:   "reply-drop",
	About:  "the calls on the links of any part are run, but their replies are lost",
	length: 2 * time.Second,
	needs:  anyLink,
	inject: dropReplies,
}
