package codefacts

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/lexer"
)

// What counts as a copy. The variety keeps out lists of like statements.
const (
	minCopyTokens  = 50
	minCopyLines   = 6
	minCopyVariety = 14
)

// Region is a run of lines in a function.
type Region struct {
	Path     string `json:"path"`
	Function string `json:"function"`
	Line     int    `json:"line"`
	EndLine  int    `json:"end_line"`
}

// Duplicate is code that repeats earlier code, but for layout, comments, literals and the names of variables.
type Duplicate struct {
	Copy, Original Region
	Lines          int
}

// run is the body of an outermost function, as hashes of its tokens.
type run struct {
	file   *File
	start  int
	hashes []uint64
}

type position struct {
	run *run
	at  int
}

// Duplicates finds the copies within and between the files' functions, longest first. Test code is left out.
func Duplicates(files []*File) []Duplicate {
	var found []Duplicate
	seed, first := maphash.MakeSeed(), map[uint64]position{}
	for _, f := range files {
		for _, fn := range f.Functions {
			if !fn.Nested() && fn.Body.End-fn.Body.Start >= minCopyTokens && !f.InTest(fn.Body.Start) {
				found = append(found, f.newRun(fn.Body, seed).copies(first)...)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Duplicate) int { return cmp.Compare(b.Lines, a.Lines) })
	return found
}

func (f *File) newRun(body lexer.Span, seed maphash.Seed) *run {
	r := &run{file: f, start: body.Start, hashes: make([]uint64, body.End-body.Start)}
	for n := range r.hashes {
		i := body.Start + n
		text := f.Code(i)
		if f.Tokens[i].Kind == lexer.Word && !f.IsMember(i) && !f.Is(i+1, "(") && !isControl(text) {
			text = "_"
		}
		r.hashes[n] = maphash.String(seed, text)
	}
	return r
}

// copies slides a window along the run. first remembers where each window was first seen.
func (r *run) copies(first map[uint64]position) []Duplicate {
	const base = 1099511628211
	var found []Duplicate
	window, leaving, next := uint64(0), uint64(1), 0
	for n, hash := range r.hashes {
		window = window*base + hash
		if n < minCopyTokens {
			leaving *= base
		} else {
			window -= leaving * r.hashes[n-minCopyTokens]
		}
		at := n + 1 - minCopyTokens
		if at < next {
			continue
		}
		earlier, seen := first[window]
		if !seen {
			first[window] = position{r, at}
		} else if length := r.shared(at, earlier); length >= minCopyTokens {
			next = at + length
			found = append(found, r.duplicate(at, length, earlier)...)
		}
	}
	return found
}

// shared is how many tokens from at repeat those at earlier, without the two overlapping.
func (r *run) shared(at int, earlier position) int {
	limit := min(len(r.hashes)-at, len(earlier.run.hashes)-earlier.at)
	if earlier.run == r {
		limit = min(limit, at-earlier.at)
	}
	length := 0
	for length < limit && r.hashes[at+length] == earlier.run.hashes[earlier.at+length] {
		length++
	}
	return length
}

func (r *run) duplicate(at, length int, earlier position) []Duplicate {
	lines := r.file.Lines(lexer.Span{Start: r.start + at, End: r.start + at + length})
	variety := len(slices.Compact(slices.Sorted(slices.Values(r.hashes[at : at+length]))))
	if lines < minCopyLines || variety < minCopyVariety {
		return nil
	}
	return []Duplicate{{Copy: r.region(at, length), Original: earlier.run.region(earlier.at, length), Lines: lines}}
}

func (r *run) region(at, length int) Region {
	start := r.start + at
	return Region{Path: r.file.Path, Function: r.file.FunctionAt(start).FullName(), Line: r.file.At(start).Line, EndLine: r.file.At(start + length - 1).Line}
}
