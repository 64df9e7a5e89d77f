//go:build !linux && !darwin

package watch

func remote(string) bool { return false }
