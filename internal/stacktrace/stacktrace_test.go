package stacktrace

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func samples() map[string]string {
	return map[string]string{
		"go: runtime error: index out of range [3] with length 3 [{shop/cart.(*Cart).Item /app/cart/cart.go 14} {main.main /app/main.go 9}]": `panic: runtime error: index out of range [3] with length 3 [recovered]

goroutine 1 [running]:
main.guard.func1()
	/app/guard.go:5 +0x1d
panic({0x4a1c20?, 0xc000012345?})
	/usr/local/go/src/runtime/panic.go:785 +0x132
shop/cart.(*Cart).Item(...)
	/app/cart/cart.go:14
main.main()
	/app/main.go:9 +0x1d

goroutine 7 [select]:
main.idle()
	/app/idle.go:3 +0x1d`,
		"python: KeyError: 'sku' [{price C:/app/cart.py 4} {total C:/app/cart.py 8} {<module> main.py 2}]": `Traceback (most recent call last):
  File "C:\app\cart.py", line 8, in total
    raise ValueError
  File "C:\app\cart.py", line 4, in price
    return item["sku"]
           ~~~~^^^^^^^
KeyError: 'sku'

During handling of the above exception, another exception occurred:

Traceback (most recent call last):
  File "main.py", line 2, in <module>
shop.Oops: no total`,
		"javascript: TypeError [ERR_X]: no price [{Cart.total /app/my src/cart.mjs 12} { /app/main.js 3} {run node:internal/main 5}]": `/app/main.js:3
    throw new TypeError('x');
TypeError [ERR_X]: no price
    at Cart.total (file:///app/my src/cart.mjs:12:9)
    at Array.map (<anonymous>)
    at /app/main.js:3:1
    at async run (node:internal/main:5:7) {
  code: 'ERR_X'`,
		"java: java.lang.NullPointerException: no item [{com.shop.Cart$Line.<init> com/shop/Cart.java 42} {java.lang.Thread.run java/lang/Thread.java 833}]": `Exception in thread "main" java.lang.IllegalStateException: failed
	at java.base/java.lang.Thread.run(Thread.java:833)
	Suppressed: java.io.IOException: close
		at com.shop.Io.close(Io.java:1)
Caused by: java.lang.NullPointerException: no item
	at jdk.internal.Reflect.invoke0(Native Method)
	at com.shop.Cart$Line.<init>(Cart.java:42) ~[shop.jar:1.0]
	... 1 more`,
	}
}

func TestTracesAsLogsHaveThem(t *testing.T) {
	for want, text := range samples() {
		asJSON := strings.Builder{}
		encoder := json.NewEncoder(&asJSON)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(map[string]string{"stack": text}); err != nil {
			t.Fatal(err)
		}
		for variant, text := range map[string]string{
			"plain":    text,
			"Windows":  "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"),
			"prefixed": strings.ReplaceAll("\n"+text, "\n", "\n\x1b[36mweb-1 |\x1b[0m 12:00:01 "),
			"JSON":     asJSON.String(),
		} {
			if got := Parse(text); got == nil || fmt.Sprintf("%s: %s %v", got.Language, got.Message, got.Frames) != want {
				t.Errorf("%s: got %v\nwant %s", variant, got, want)
			}
		}
	}
	if got := Parse("main.go:3: it broke at 12:00:01"); got != nil {
		t.Error(got)
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range samples() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := Parse(text); got != nil && (len(got.Frames) == 0 || strings.Contains(got.Message, "\n")) {
			t.Error(got)
		}
	})
}
