package proxy

// isEncrypted reports whether data starts a TLS record of application data. The records of a handshake do not count:
// they answer no statement.
func isEncrypted(data []byte) bool {
	const applicationData, major, lastMinor = 23, 3, 4
	return len(data) >= 5 && data[0] == applicationData && data[1] == major && data[2] <= lastMinor
}
