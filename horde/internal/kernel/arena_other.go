//go:build !linux

package kernel

func (*Arena) mapHuge(int) []float32 { return nil }

func (*Arena) mapZeros(int) []float32 { return nil }
