qubit[3] q; bit[3] c; input int n; output int[8] r;
const float t = pi / 4; angle[4] a = t; array[uint[4], 2, 2] m = {{1, 2}, {3, 0x4}};
def f(qubit x, mutable array[uint[4], #dim=2] y) -> bit { y[0, -1] += sizeof(y); if (y[1][0] > 2) return measure x; return 0; }
let p = q[{0, 2}] ++ q[1:1]; duration d = 2 * 5ns;
for int i in [2:-1:0] { ctrl @ pow(0.5) @ inv @ rx(t * i) p[i], p[i - 1]; }
while (c != "101" && r < 9) { h q; c = measure q; r += popcount(c) % 2; if (f(q[c % 3], m)) continue; a <<= 1; }
switch (int[3](c)) { case 0, 1 { negctrl @ gphase(a) q[0]; } default { delay[d] q; end; } }
complex z = (1 + 2im) / 3; r = int(real(z)) ** 2 + rotl(c, n)[0:1];
#pragma braket noise kraus([[1, 0], [0, 1im]]) q[0]
