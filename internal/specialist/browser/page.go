package browser

import (
	"context"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/specialist/app"
)

// Page is the part of an input that names a page, on a server or in a file.
type Page struct {
	app.Target
	File string `json:"target_file,omitempty" jsonschema_description:"An HTML file in the project (default: index.html, also in dist, build, out, _site or public)"`
}

// Given reports whether the input names a page.
func (p Page) Given() bool { return p.Target.Given() || p.File != "" }

// Open gives the page's URL, starting or serving it if need be.
func (p Page) Open(ctx context.Context, run *specialist.Run, g specialist.Runs) (address string, stop func(), err error) {
	if p.Target.Given() && p.File != "" {
		return "", nil, fault.Usage("give target_file, or target and start, but not both")
	}
	if p.Target.Given() {
		return p.Target.Open(ctx, run, g.Execute)
	}
	if p.File == "" {
		if p.File = indexPage(g.Project.Root()); p.File == "" {
			return "", nil, fault.Usage(`the project has no index.html: give "target" (a URL), "start" (a command that serves on $PORT) or "target_file"`)
		}
		run.Note("No page was named, so %s was opened.", p.File)
	}
	abs, rel, err := g.Project.Resolve(p.File)
	if err != nil {
		return "", nil, err
	}
	if diskfile.IsDir(abs) {
		abs, rel = filepath.Join(abs, "index.html"), path.Join(rel, "index.html")
	}
	if !diskfile.Exists(abs) {
		return "", nil, fault.Usage("there is no file %s", rel)
	}
	address, stop, err = app.ServeHTTP(files(g.Project.Root(), path.Dir(rel)))
	return address + (&url.URL{Path: "/" + rel}).EscapedPath(), stop, err
}

func indexPage(root string) string {
	for _, dir := range []string{"dist", "build", "out", "_site", ".", "public"} {
		if diskfile.Exists(filepath.Join(root, dir, "index.html")) {
			return path.Join(dir, "index.html")
		}
	}
	return ""
}

// files serves the project, but no hidden file outside the page's folder. A built page often takes
// its own folder for the root, so that is tried too.
func files(root, pageDir string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		asked := path.Clean("/" + r.URL.Path)
		if !strings.Contains(strings.TrimPrefix(asked, "/"+pageDir+"/"), "/.") {
			for _, name := range []string{path.Join(pageDir, asked), asked[1:]} {
				if serveFile(w, r, root, name) {
					return
				}
			}
		}
		http.NotFound(w, r)
	}
}

func serveFile(w http.ResponseWriter, r *http.Request, root, name string) bool {
	if !fs.ValidPath(name) || strings.HasPrefix(path.Base(name), ".") {
		return false
	}
	file, err := os.OpenInRoot(root, name)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	http.ServeContent(w, r, name, info.ModTime(), file)
	return true
}
