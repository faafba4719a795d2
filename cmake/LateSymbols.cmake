# Writes x86-64 assembly that defines each function of cuBLAS, cuSOLVER, cuSPARSE and NVRTC that the objects call,
# as a jump through the table that math/gpu/LibrariesGpu.cpp fills.
#
#   cmake -DNM=nm -DOBJECTS=a.o;b.o -DOUTPUT=file.s -P LateSymbols.cmake
list(FILTER OBJECTS INCLUDE REGEX "\\.o$")
execute_process(COMMAND "${NM}" --undefined-only ${OBJECTS} OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " U (cublas|cusolver|cusparse|nvrtc)[A-Za-z0-9_]+" names "${listing}")
list(TRANSFORM names REPLACE " U " "")
list(REMOVE_DUPLICATES names)

set(text ".data\n.balign 8\n.globl paddleLateSymbols\n.hidden paddleLateSymbols\npaddleLateSymbols:\n")
foreach(name ${names})
  string(APPEND text
    ".section .rodata\n.Lname_${name}: .string \"${name}\"\n"
    ".data\n.quad .Lname_${name}\n.Laddress_${name}: .quad 0\n"
    ".text\n.globl ${name}\n.hidden ${name}\n.type ${name}, @function\n${name}: jmp *.Laddress_${name}(%rip)\n")
endforeach()
file(WRITE "${OUTPUT}" "${text}.data\n.quad 0, 0\n.section .note.GNU-stack, \"\", @progbits\n")
