export PATH="$PATH:$HOME/.local/bin"
command -v wicked-testing >/dev/null || GOBIN="$HOME/.local/bin" go install {{package}}
