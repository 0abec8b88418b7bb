package evidence

import (
	"fmt"
	"os"

	"golang.org/x/sys/windows"
)

const readFlags = os.O_RDONLY

func osRelease() string {
	v := windows.RtlGetVersion()
	return fmt.Sprintf("%d.%d.%d", v.MajorVersion, v.MinorVersion, v.BuildNumber)
}
