package catalog

// RowHash is the hash of a row's primary index values.
type RowHash uint32

// Buckets is the number of hash buckets.
const Buckets = 1 << bucketBits

const bucketBits = 20

// Bucket returns the row hash's top 20 bits.
func (h RowHash) Bucket() uint32 { return uint32(h) >> (32 - bucketBits) }

// HashMap deals the buckets to the AMPs in turn.
type HashMap struct {
	AMPs int `msgpack:"amps"`
}

// Primary returns the AMP that owns a bucket.
func (m HashMap) Primary(bucket uint32) int { return int(bucket % uint32(m.AMPs)) }

// Fallback returns the AMP that holds the second copy of a bucket.
func (m HashMap) Fallback(bucket uint32) int { return (m.Primary(bucket) + 1) % m.AMPs }
