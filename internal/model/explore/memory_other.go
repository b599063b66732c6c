//go:build !unix

package explore

import "os"

func peakMemory(*os.ProcessState) int64 { return 0 }
