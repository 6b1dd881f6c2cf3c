(* The OCaml half of the adapter. The C half finds each function by its registered name. *)

external reclaimed : int -> unit = "stub_reclaimed" [@@noalloc]
external finalized : int -> unit = "stub_finalized" [@@noalloc]
external take : int -> Obj.t = "stub_take" [@@noalloc]
external put : int -> Obj.t -> unit = "stub_put" [@@noalloc]
external carry_on : unit -> int = "stub_carry_on"
external id_of : Obj.t -> int = "stub_id_of" [@@noalloc]
external may_collect : unit -> unit = "stub_may_collect"

(* OCaml may collect wherever it allocates, and so in any function that the library calls back. *)
let point result = may_collect (); result

let empty = Obj.repr ()
let of_option = Option.value ~default:empty
let to_option value = if value == empty then None else Some value

(* ---- Shapes ---- *)

(* A container has no room for an id, so it comes in a box that has. *)
type 'a box = { id : int; content : 'a }

let boxed name make read =
  Callback.register ("make " ^ name) (fun id size -> { id; content = point (make size) });
  Callback.register ("read " ^ name) (fun box slot : Obj.t -> read box.content slot)

type record = { record_id : int; mutable a : Obj.t; mutable b : Obj.t; mutable c : Obj.t }
type access = Get of int | Set of int * Obj.t

(* The result points into the middle of a block that the two functions share. *)
let new_closure _ =
  let first = ref empty and second = ref empty in
  let[@inline never] rec variable slot = if slot = 0 then first else second
  and access = function
    | Get slot -> !(variable slot)
    | Set (slot, value) -> variable slot := value; empty
  in
  access

(* What the next lazy value to be forced becomes. *)
let forced = ref empty

let new_lazy _ = lazy (let value = !forced in forced := empty; point value)

let new_queue size =
  let queue = Queue.create () in
  for _ = 1 to size do Queue.add empty queue done;
  queue

let rec nth sequence n =
  match sequence () with
  | Seq.Nil -> empty
  | Seq.Cons (value, rest) -> if n = 0 then value else nth rest (n - 1)

(* Neighbours collide, so that a look-up has keys to compare. *)
module Calling_table = Hashtbl.Make (struct
  type t = int
  let hash slot = point (slot / 2)
  let equal (slot : int) other = point (slot = other)
end)

(* OCaml has no identity hash, and Weak.Make may compare a copy. So an object is known by its id. *)
module By_id = struct
  type t = Obj.t
  let hash value = point (id_of value)
  let equal value other = point (id_of value = id_of other)
end

module Weak_set = Weak.Make (By_id)
module Ephemeron_table = Ephemeron.K1.Make (By_id)

let read_weak_set set _ =
  let member = Weak_set.fold (fun member _ -> Some member) set None in
  of_option (Option.bind member (Weak_set.find_opt set))

module Ephemeron = Obj.Ephemeron

let key_slot = -1

(* OCaml 5 cannot list such a table's keys, so a weak pointer has the one key. *)
let new_ephemeron_table _ = Ephemeron_table.create 1, Weak.create 1

let read_ephemeron_table (table, keys) slot =
  let look_up key =
    Option.map (fun data -> if slot = key_slot then key else data)
      (Ephemeron_table.find_opt table key)
  in
  of_option (Option.bind (Weak.get keys 0) look_up)

let () =
  boxed "ref" (fun _ -> ref empty) (fun cell _ -> !cell);
  boxed "atomic" (fun _ -> Atomic.make empty) (fun cell _ -> Atomic.get cell);
  boxed "closure" new_closure (fun access slot -> access (Get slot));
  boxed "lazy" new_lazy (fun cell _ -> if Lazy.is_val cell then Lazy.force cell else empty);
  boxed "hashtbl" (fun _ -> Hashtbl.create 1) (fun table (slot : int) ->
      of_option (Hashtbl.find_opt table slot));
  boxed "calling-hashtbl" (fun _ -> Calling_table.create 1) (fun table slot ->
      of_option (Calling_table.find_opt table slot));
  boxed "initialized-array" (fun size -> ref (Array.init size (fun _ -> point empty)))
    (fun array slot -> !array.(slot));
  boxed "weak-set" (fun _ -> Weak_set.create 1) read_weak_set;
  boxed "ephemeron-table" new_ephemeron_table read_ephemeron_table;
  boxed "queue" new_queue (fun queue slot -> nth (Queue.to_seq queue) slot);
  boxed "weak" Weak.create (fun weak slot -> of_option (Weak.get weak slot));
  boxed "weak-copy" Weak.create (fun weak slot -> of_option (Weak.get_copy weak slot));
  boxed "ephemeron" (fun _ -> Ephemeron.create 1) (fun pair slot ->
      of_option (if slot = key_slot then Ephemeron.get_key pair 0 else Ephemeron.get_data pair))

(* ---- Store paths. Each takes a holder, a slot, a value, a source, `from` and `count`. ---- *)

let setter name set =
  Callback.register name (fun holder (slot : int) (value : Obj.t) _ _ _ : unit ->
      set holder slot value)

let box_setter name set = setter name (fun box -> set box.content)

let pair_setter name set =
  Callback.register name (fun box _ value key _ _ : unit -> set box.content key value)

let set_pair pair key value =
  Ephemeron.set_key pair 0 key;
  Ephemeron.set_data pair value

(* A block's first field is its id. *)
let () =
  setter "array.set" (fun block slot value -> block.(slot + 1) <- value);
  setter "obj.set_field" (fun block slot value -> Obj.set_field block (slot + 1) value);
  Callback.register "array.fill" (fun block slot (value : Obj.t) _ _ count ->
      Array.fill block (slot + 1) count value);
  Callback.register "array.blit" (fun (block : Obj.t array) slot _ source from count ->
      Array.blit source (from + 1) block (slot + 1) count);
  setter "set-field" (fun record slot value ->
      match slot with 0 -> record.a <- value | 1 -> record.b <- value | _ -> record.c <- value)

let () =
  box_setter "assign" (fun cell _ value -> cell := value);
  box_setter "atomic.set" (fun cell _ value -> Atomic.set cell value);
  box_setter "atomic.compare_and_set" (fun cell _ value ->
      ignore (Atomic.compare_and_set cell (Atomic.get cell) value));
  box_setter "assign-captured" (fun access slot value -> ignore (access (Set (slot, value)) : Obj.t));
  box_setter "lazy.force" (fun cell _ value -> forced := value; ignore (Lazy.force cell : Obj.t));
  box_setter "hashtbl.replace" Hashtbl.replace;
  box_setter "hashtbl.add" Hashtbl.add;
  box_setter "hashtbl.remove" (fun table slot _ -> Hashtbl.remove table slot);
  box_setter "queue.add" (fun queue _ value -> Queue.add value queue);
  box_setter "queue.transfer" (fun queue _ value ->
      Queue.transfer (Queue.of_seq (Seq.return value)) queue);
  box_setter "queue.take" (fun queue _ _ -> ignore (Queue.take queue : Obj.t))

(* These call back into the program. *)
let () =
  let filler name fill =
    Callback.register name (fun box (first : int) (value : Obj.t) _ _ count : unit ->
        fill box.content first count (fun slot old ->
            point (if first <= slot && slot < first + count then value else old)))
  in
  filler "hashtbl.filter_map_inplace" (fun table first count choose ->
      for slot = first to first + count - 1 do Hashtbl.replace table slot empty done;
      Hashtbl.filter_map_inplace (fun slot old -> Some (choose slot old)) table);
  filler "array.mapi" (fun array _ _ choose -> array := Array.mapi choose !array);
  box_setter "array.init" (fun array slot value ->
      array := Array.init (Array.length !array) (fun at ->
          point (if at = slot then value else !array.(at))));
  box_setter "calling-hashtbl.replace" Calling_table.replace;
  box_setter "calling-hashtbl.add" Calling_table.add;
  box_setter "calling-hashtbl.remove" (fun table slot _ -> Calling_table.remove table slot);
  let member_setter name add =
    box_setter name (fun set _ value ->
        Weak_set.clear set;
        if value != empty then add set value)
  in
  member_setter "weak-set.add" Weak_set.add;
  member_setter "weak-set.merge" (fun set value -> ignore (Weak_set.merge set value : Obj.t));
  pair_setter "ephemeron-table.replace" (fun (table, keys) key value ->
      let forget old = if old != key then Ephemeron_table.remove table old in
      Option.iter forget (Weak.get keys 0);
      Ephemeron_table.clean table;
      Ephemeron_table.replace table key value;
      Weak.set keys 0 (Some key))

let () =
  let set_weak weak slot value = Weak.set weak slot (to_option value) in
  box_setter "weak.set" set_weak;
  box_setter "weak.set.for-get_copy" set_weak;
  box_setter "weak.blit" (fun weak slot value ->
      let source = Weak.create 1 in
      set_weak source 0 value;
      Weak.blit source 0 weak slot 1);
  Callback.register "weak.fill" (fun box slot value _ _ count ->
      Weak.fill box.content slot count (to_option value));
  pair_setter "ephemeron.set" set_pair;
  pair_setter "ephemeron.blit" (fun pair key value ->
      let source = Ephemeron.create 1 in
      set_pair source key value;
      Ephemeron.blit_key source 0 pair 0 1;
      Ephemeron.blit_data source pair)

(* ---- Watching, finalizers and holds ---- *)

let revived : Obj.t Stack.t = Stack.create ()
let finalizers_run = ref 0

let () =
  Callback.register "watch" (fun (value : Obj.t) id ->
      Gc.finalise_last (fun () -> reclaimed id) value);
  Callback.register "add finalizer" (fun value id revives ->
      let finalize value =
        incr finalizers_run;
        finalized id;
        if revives then Stack.push value revived
      in
      Gc.finalise finalize value);
  Callback.register "take revived" (fun () -> of_option (Stack.pop_opt revived));
  Callback.register "hold" (fun register ->
      let value = take register in
      put (carry_on ()) value)

(* ---- Collections ---- *)

(* A cycle starts before the last one's finalizers have run, and keeps what their objects hold. So
   no fixed number of cycles is enough. *)
let rec until_none_is_finalized collect () =
  let before = !finalizers_run in
  collect ();
  if !finalizers_run <> before then until_none_is_finalized collect ()

let () =
  let usual_overhead = (Gc.get ()).max_overhead and never = 1_000_000 in
  (* A slice of n marks 375 n / space_overhead words, which must not round to none. *)
  let least_slice = 1 + ((Gc.get ()).space_overhead / 300) in
  Callback.register "version" (fun () -> Sys.ocaml_version);
  Callback.register "minor" Gc.minor;
  Callback.register "major" (until_none_is_finalized Gc.full_major);
  Callback.register "step" (fun () -> ignore (Gc.major_slice least_slice));
  Callback.register "compact" (until_none_is_finalized Gc.compact);
  Callback.register "compact unasked" (fun on ->
      Gc.set { (Gc.get ()) with max_overhead = (if on then usual_overhead else never) })
