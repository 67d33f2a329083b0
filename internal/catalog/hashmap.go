package catalog

// RowHash is the hash of a row's primary index values.
type RowHash uint32

// Buckets is the number of hash buckets.
const Buckets = 1 << bucketBits

const bucketBits = 20

// Bucket returns the row hash's top 20 bits.
func (h RowHash) Bucket() uint32 { return uint32(h) >> (32 - bucketBits) }

// HashMap deals the buckets to the AMPs in turn. The rows of a table that have the same primary AMP
// are a slice, which is numbered as that AMP is.
type HashMap struct {
	AMPs int `msgpack:"amps"`
}

// Primary returns the AMP that owns a bucket.
func (m HashMap) Primary(bucket uint32) int { return int(bucket % uint32(m.AMPs)) }

// Fallback returns the AMP that holds the second copy of a bucket.
func (m HashMap) Fallback(bucket uint32) int { return m.next(m.Primary(bucket)) }

func (m HashMap) next(amp int) int { return (amp + 1) % m.AMPs }

// Copy is one AMP's copy of a slice.
type Copy struct {
	Slice int `msgpack:"slice"`
	AMP   int `msgpack:"amp"`
}

// Copies returns the copies of a slice, the primary first.
func (m HashMap) Copies(slice int, fallback bool) []Copy {
	if !fallback || m.AMPs == 1 {
		return []Copy{{slice, slice}}
	}
	return []Copy{{slice, slice}, {slice, m.next(slice)}}
}

// SlicesOn returns the slices of which an AMP may hold a copy.
func (m HashMap) SlicesOn(amp int) []int {
	if m.AMPs == 1 {
		return []int{amp}
	}
	return []int{amp, (amp + m.AMPs - 1) % m.AMPs}
}
