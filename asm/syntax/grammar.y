// One expression, or the operands of one instruction. No mnemonic or modifier is known here.

%define api.pure full
%define api.prefix {gcn_}
%define api.token.prefix {TOKEN_}
%define api.value.type union
%define api.location.type {gcn::as::TextSpan}
%define parse.error custom
%locations
%param {gcn::as::Parser& parser}
%parse-param {gcn::as::SymbolTable& symbols} {gcn::as::OperandStack& operands} {gcn::as::Term& result}
%expect 0

%code requires {
#include "asm/syntax/parser.hpp"
}

%code provides {
int gcn_lex(GCN_STYPE* value, GCN_LTYPE* span, gcn::as::Parser& parser);
}

%code {
#include "asm/source/limits.hpp"
#include "asm/source/source_error.hpp"

using namespace gcn::as;

// The stack never moves to the heap, so an exception can pass through the parser.
#define YYINITDEPTH static_cast<int>(kMaxExpressionDepth)
#define YYMAXDEPTH YYINITDEPTH
#define YYLLOC_DEFAULT(span, parts, count) \
  (span) = {(count) ? YYRHSLOC(parts, 1).begin : YYRHSLOC(parts, 0).end, YYRHSLOC(parts, count).end}

static void gcn_error(const TextSpan* span, Parser&, SymbolTable&, OperandStack&, Term&, const char*) {
  fail(*span, "this is nested more than {} deep", kMaxExpressionDepth);
}
}

%token END 0
%token START_EXPRESSION START_OPERANDS
%token <int64_t> INTEGER LOCAL_LABEL
%token <double> REAL
%token <gcn::as::Register> REGISTER REGISTER_FILE NAMED_RANGE
%token <gcn::as::Variant> VARIANT
%token FUNCTION  // `max`, before '('
%token NAME STRING
%token CALL  // A name before '('
%token KEY   // A name before ':'

%nterm <gcn::as::Term> expression primary
%nterm <size_t> mark arguments

// Commas are optional, but an expression takes all that it can: `a -b` is one operand.
%precedence WHOLE
%left OR
%left AND
%left EQUAL NOT_EQUAL '<' LESS_EQUAL '>' GREATER_EQUAL
%left '+' '-'
%left '|' '^' '&' '!'
%left '*' '/' '%' SHIFT_LEFT SHIFT_RIGHT
%precedence VARIANT

%%

start
  : START_EXPRESSION expression  { result = $2; if (yychar != TOKEN_GCN_EMPTY) parser.unread(yylloc); (void)yynerrs; YYACCEPT; }
  | START_OPERANDS
  | START_OPERANDS operands
  | START_OPERANDS operands ','
  ;

operands
  : operand
  | operands operand
  | operands ',' operand  { operands.top().separator = ','; }
  | operands '&' call     { operands.top().separator = '&'; }
  ;

operand
  : value
  | named
  | '{' mark fields '}'  { operands.close(Operand::Kind::list, $2, {}, @$); }
  | '{' mark '}'         { operands.close(Operand::Kind::list, $2, {}, @$); }
  ;

named: KEY ':' mark value  { operands.close(Operand::Kind::named, $3, @1, @$); } ;

fields
  : named
  | fields ',' named
  ;

value
  : modifiable
  | '-' modifiable          { operands.negate(@$); }
  | real
  | expression %prec WHOLE  { operands.push(symbols.settle($1), @1); }
  ;

modifiable
  : register
  | call
  | '|' magnitude '|'  { operands.make_absolute(@$); }
  ;

magnitude
  : register
  | call
  | real
  | primary  { operands.push(symbols.settle($1), @1); }
  ;

real
  : REAL      { operands.push($1, @$); }
  | '-' REAL  { operands.push(-$2, @$); }
  ;

register
  : REGISTER                                         { operands.push($1, @$); }
  | REGISTER_FILE '[' expression ']'                 { operands.push_range($1.file, $3, $3, @$); }
  | REGISTER_FILE '[' expression ':' expression ']'  { operands.push_range($1.file, $3, $5, @$); }
  | NAMED_RANGE '[' expression ']'                   { operands.push_part($1, $3, $3, @$); }
  | NAMED_RANGE '[' expression ':' expression ']'    { operands.push_part($1, $3, $5, @$); }
  | '[' mark items ']'                               { operands.close_list($2, @$); }
  ;

call
  : CALL '(' mark items ')'  { operands.close(Operand::Kind::call, $3, @1, @$); }
  | CALL '(' mark ')'        { operands.close(Operand::Kind::call, $3, @1, @$); }
  ;

items
  : value
  | items ',' value  { operands.top().separator = ','; }
  ;

mark: %empty { $$ = operands.open(); } ;

expression
  : primary %prec WHOLE
  | expression OR expression             { $$ = symbols.combine(Operator::logical_or, $1, $3); }
  | expression AND expression            { $$ = symbols.combine(Operator::logical_and, $1, $3); }
  | expression EQUAL expression          { $$ = symbols.combine(Operator::equal, $1, $3); }
  | expression NOT_EQUAL expression      { $$ = symbols.combine(Operator::not_equal, $1, $3); }
  | expression '<' expression            { $$ = symbols.combine(Operator::less, $1, $3); }
  | expression LESS_EQUAL expression     { $$ = symbols.combine(Operator::less_equal, $1, $3); }
  | expression '>' expression            { $$ = symbols.combine(Operator::greater, $1, $3); }
  | expression GREATER_EQUAL expression  { $$ = symbols.combine(Operator::greater_equal, $1, $3); }
  | expression '+' expression            { $$ = symbols.combine(Operator::add, $1, $3); }
  | expression '-' expression            { $$ = symbols.combine(Operator::subtract, $1, $3); }
  | expression '|' expression            { $$ = symbols.combine(Operator::bit_or, $1, $3); }
  | expression '^' expression            { $$ = symbols.combine(Operator::bit_xor, $1, $3); }
  | expression '&' expression            { $$ = symbols.combine(Operator::bit_and, $1, $3); }
  | expression '!' expression            { $$ = symbols.combine(Operator::or_not, $1, $3); }
  | expression '*' expression            { $$ = symbols.combine(Operator::multiply, $1, $3); }
  | expression '/' expression            { $$ = symbols.combine(Operator::divide, $1, $3); }
  | expression '%' expression            { $$ = symbols.combine(Operator::remainder, $1, $3); }
  | expression SHIFT_LEFT expression     { $$ = symbols.combine(Operator::shift_left, $1, $3); }
  | expression SHIFT_RIGHT expression    { $$ = symbols.combine(Operator::shift_right, $1, $3); }
  ;

primary
  : INTEGER                  { $$ = constant_term($1); }
  | NAME                     { $$ = parser.symbol_term(@1); }
  | STRING                   { $$ = parser.symbol_term(@1); }
  | LOCAL_LABEL              { $$ = SymbolTable::term(symbols.local_label($1, @1.end[-1] == 'f', @1)); }
  | primary VARIANT          { $$ = symbols.with_variant($1, $2); }
  | '(' expression ')'       { $$ = $2; }
  | FUNCTION '(' arguments ')'  { $$ = parser.call(@1, $3); }
  | '+' primary              { $$ = $2; }
  | '-' primary              { $$ = symbols.combine(Operator::subtract, constant_term(0), $2); }
  | '~' primary %prec '!'    { $$ = symbols.combine(Operator::bit_xor, $2, constant_term(-1)); }
  | '!' primary              { $$ = symbols.combine(Operator::logical_and, constant_term(1),
                                                    symbols.combine(Operator::equal, $2, constant_term(0))); }
  ;

arguments
  : expression                { parser.push_argument($1); $$ = 1; }
  | arguments ',' expression  { parser.push_argument($3); $$ = $1 + 1; }
  ;

%%

static int yyreport_syntax_error(const yypcontext_t* context, Parser& parser, SymbolTable&, OperandStack&, Term&) {
  parser.reject(*yypcontext_location(context));
}
