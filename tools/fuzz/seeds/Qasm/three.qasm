OPENQASM 3.0;
include "stdgates.inc";
input float[64] t;
gate g(a, b) x, y { rz(-a ** 2 / sqrt(b + pi)) x; cx x, y; gphase(a); }
qubit[9] q; bit[4] c; bit d;
h q; g(t * 2, 1e-3) q[8], q[0]; swap q[1], q[7]; barrier q; delay[10ns] q[0];
c[0] = measure q[8]; reset q[2];
if (!c[0] && (c >> 1) + 1 != 3 || bool(uint[2](c) ^ 1)) { ccx q[0], q[1], q[8]; } else x q[3];
d = measure q[3];
