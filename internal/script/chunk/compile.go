package chunk

import (
	"errors"
	"fmt"
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// An Instruction is one word of gopher-lua's bytecode.
type Instruction uint32

// Op is the operation, one of the lua.OP_ constants.
func (i Instruction) Op() int { return int(i >> 26) }

// A is the first operand: a register.
func (i Instruction) A() int { return int(i>>18) & 0xff }

// B is the second operand.
func (i Instruction) B() int { return int(i) & 0x1ff }

// C is the third operand.
func (i Instruction) C() int { return int(i>>9) & 0x1ff }

// Bx is B and C taken as one operand.
func (i Instruction) Bx() int { return int(i) & 0x3ffff }

// ConstantBit is set in an operand that names a constant instead of a register.
const ConstantBit = 1 << 8

const nop = uint32(lua.OP_NOP) << 26

// At returns the instruction at pc as it was compiled, even if it is trapped.
func At(p *lua.FunctionProto, pc int) Instruction {
	return Instruction(p.Code[len(p.Code)/2+pc])
}

// Compile returns the bytecode of a file. Each instruction whose operation is in
// trapped is replaced by one that does nothing, and the caller must carry it out
// itself. The originals follow the code, where At finds them.
func Compile(name string, source []byte, trapped []int) (proto *lua.FunctionProto, failure *Error) {
	tree, failure := Parse(source)
	if failure != nil {
		return nil, failure
	}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Error:
			proto, failure = nil, cause
		default:
			proto, failure = nil, &Error{0, fmt.Sprint("the compiler failed: ", cause)}
		}
	}()
	proto, err := lua.Compile(new(mender).function(tree), name)
	if refusal := (*lua.CompileError)(nil); errors.As(err, &refusal) {
		return nil, &Error{refusal.Line, refusal.Message}
	}
	finish(proto, trapped)
	return proto, nil
}

func finish(p *lua.FunctionProto, trapped []int) {
	if len(p.DbgUpvalues) > MaxUpvalues {
		panic(&Error{p.LineDefined, fmt.Sprintf("a function uses more than %d outer locals", MaxUpvalues)})
	}
	p.IsVarArg &^= lua.VarArgNeedsArg // Lua 5.0's "arg" table would escape the memory count
	p.NumUsedRegisters++              // a tail call drops the last register
	if i := slices.Index(p.Constants, lua.LValue(lua.LString(nilMarker))); i >= 0 {
		p.Constants[i] = lua.LNil
	}
	mendLists(p.Code)
	p.Code = slices.Concat(p.Code, p.Code)
	for pc, word := range p.Code[:len(p.Code)/2] {
		if slices.Contains(trapped, Instruction(word).Op()) {
			p.Code[pc] = nop
		}
	}
	for _, inner := range p.FunctionPrototypes {
		finish(inner, trapped)
	}
}

// mendLists repairs constructors. The compiler stores list items in batches of
// fifty, and gives whatever follows a full batch that batch's number again.
func mendLists(code []uint32) {
	var batch [256]int // by the register that holds the table
	for pc, word := range code {
		switch in := Instruction(word); {
		case in.Op() == lua.OP_NEWTABLE:
			batch[in.A()] = 0
		case in.Op() != lua.OP_SETLIST:
		case in.C() != batch[in.A()]:
			batch[in.A()] = in.C()
		case in.B() == 0:
			code[pc] += 1 << 9 // the results of a last call start the next batch
		default:
			code[pc] = nop
		}
	}
}
