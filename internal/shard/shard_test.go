package shard

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestShardsCoverEachFileOnceInAnyOrderAndAreBalanced(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		count, durations := 1+random.IntN(8), map[string]int64{}
		var files, all []string
		for i := range random.IntN(40) {
			files = append(files, fmt.Sprintf("%02d.md", i))
			durations[files[i]] = 1 + random.Int64N(1000)
		}
		loads := make([]int64, count)
		for i := range count {
			random.Shuffle(len(files), func(a, b int) { files[a], files[b] = files[b], files[a] })
			for _, file := range (Shard{i + 1, count}).Pick(files, durations) {
				all, loads[i] = append(all, file), loads[i]+durations[file]
			}
		}
		slices.Sort(files)
		if slices.Sort(all); !slices.Equal(all, files) || slices.Max(loads)-slices.Min(loads) > 1000 {
			t.Fatalf("%v gave %v with loads %v", files, all, loads)
		}
	}
}

func TestParseRefusesWhatIsNoShard(t *testing.T) {
	for _, text := range []string{"", "0/4", "5/4", "1", "1/0", "a/b", "-1/2", "1/2/3", "1/9999"} {
		if s, err := Parse(text); err == nil {
			t.Errorf("%q gave %v", text, s)
		}
	}
}
