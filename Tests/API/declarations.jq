# Turns a product's symbol graphs, slurped, into one sorted line for each promise that they make.

def name: .pathComponents | join(".");

# The compiler adds these to conformances and constraints by itself.
def is_implied: IN("Copyable", "Escapable", "SendableMetatype");

def constraints:
  [.[]? | select(.rhs | is_implied | not)
    | .lhs + (if .kind == "sameType" then " == " else ": " end) + .rhs];

# Without the constraints that the type has anyway, so that moving a member is no change.
def condition($type):
  constraints - ($type.swiftGenerics.constraints | constraints)
  | if length > 0 then " (where \(sort | join(", ")))" else "" end;

[.[].relationships[]] as $relationships
| INDEX(.[].symbols[]; .identifier.precise) as $symbols
| INDEX($relationships[] | select(.kind | IN("memberOf", "requirementOf")); .source) as $owners
| [
    ( $symbols[]
      | $owners[.identifier.precise] as $owner
      | name + "  "
        + (if $owner.kind == "requirementOf" then "(required) " else "" end)
        + ([.declarationFragments[].spelling] | add | gsub("\\s+"; " "))
        + (.swiftExtension.constraints | condition($symbols[$owner.target // ""])) ),
    ( $relationships[]
      | select(.kind | IN("conformsTo", "inheritsFrom"))
      | $symbols[.source] as $type
      | ($symbols[.target].names.title // (.targetFallback | sub("^[^.]*\\."; ""))) as $protocol
      | select($protocol | is_implied | not)
      | "\($type | name)  is \($protocol)\(.swiftConstraints | condition($type))" )
  ]
| unique[]
