// Package peak holds loops that do nothing but multiply and add, as the yardstick for
// the kernels' benchmarks. The product does not import it.
package peak
