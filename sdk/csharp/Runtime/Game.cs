using System;
using System.Collections.Generic;
using Orrery.Interop;

namespace Orrery
{
    /// <summary>
    /// What a station needs to know of a game's action. It must be the same on every station.
    /// A station reads it once, when it is made.
    /// </summary>
    public sealed class Game
    {
        internal readonly Tables Tables;
        internal readonly List<Mode> Modes = new List<Mode>();
        internal readonly List<ObjectSpace> Spaces = new List<ObjectSpace>();
        internal readonly Dictionary<uint, Pin> Pins = new Dictionary<uint, Pin>();
        internal readonly HashSet<uint> Wary = new HashSet<uint>();
        internal Func<Bubble, ISimulation> NewSimulation;
        internal bool Locates, NearOwner;

        /// <summary>Makes a game of created objects alone, to which the other methods add. Each returns the game.</summary>
        /// <param name="schema">The generated <c>Schema.Tables</c>.</param>
        public Game(Tables schema)
        {
            Tables = schema ?? throw new ArgumentNullException(nameof(schema));
        }

        /// <summary>Gives it a simulation of its bubbles.</summary>
        /// <param name="create">Returns an empty world.</param>
        public Game Simulate<T>(Func<Bubble, T> create) where T : class, ISimulation
        {
            NewSimulation = create ?? throw new ArgumentNullException(nameof(create));
            Locates = typeof(ILocator).IsAssignableFrom(typeof(T));
            return this;
        }

        /// <summary>Adds a kind of deterministic match.</summary>
        /// <typeparam name="TInput">What each player sends for each tick.</typeparam>
        /// <param name="name">The mode under <c>[playlists.NAME.match]</c> in orrery.toml.</param>
        /// <param name="create">Returns the state before the first tick, which must depend on the setup alone.</param>
        public Game AddMode<TInput>(string name, Func<Setup, IMatchSimulation> create) where TInput : struct, IInput
        {
            Modes.Add(new Mode { Name = name, Input = Table.Of<TInput>(), Create = create ?? throw new ArgumentNullException(nameof(create)) });
            return this;
        }

        /// <summary>Adds a space. A class that is in none goes to every station.</summary>
        public Game AddSpace(ObjectSpace space)
        {
            Spaces.Add(space ?? throw new ArgumentNullException(nameof(space)));
            return this;
        }

        /// <summary>Says where the masters of a class, and of those that extend it, may be.</summary>
        public Game PinMasters<T>(Pin pin) where T : struct, IClass
        {
            Pins[Table.Of<T>().Index] = pin;
            return this;
        }

        /// <summary>Has a new host take no peer's word for a class's objects. Every station is then sent them all.</summary>
        public Game BeWaryOf<T>() where T : struct, IClass
        {
            Wary.Add(Table.Of<T>().Index);
            return this;
        }

        /// <summary>Moves each created object's master to its owner's station.</summary>
        public Game KeepMastersNearOwners()
        {
            NearOwner = true;
            return this;
        }

        /// <summary>
        /// Plays a mode on this machine alone, with a team for each seat and no bubble, and rolls back after every tick.
        /// </summary>
        /// <param name="mode">The name that it was added under.</param>
        /// <param name="seats">How many play.</param>
        /// <param name="ticks">For how long.</param>
        /// <param name="play">Returns the input for a tick and a seat.</param>
        /// <exception cref="OrreryException">With <see cref="ErrorCode.Desync"/>, if the game depends on anything that it does not save.</exception>
        public unsafe void SyncTest<TInput>(string mode, uint seats, uint ticks, Func<uint, int, TInput> play) where TInput : struct, IInput
        {
            if (play == null) throw new ArgumentNullException(nameof(play));
            var source = new MatchBridge.Source
            {
                Mode = Modes.Find(m => m.Name == mode) ?? throw new OrreryException(ErrorCode.Invalid, $"the game has no mode \"{mode}\""),
                Refusals = new Queue<Exception>(),
                Play = (tick, seat) => Scratch.Encode(play(tick, seat)),
            };
            Table.Of<TInput>().Require(Table.Of<TInput>() == source.Mode.Input);
            IntPtr user = Callbacks.Hold(source);
            try
            {
                using (var memory = new Allocations())
                {
                    var described = MatchBridge.Describe(source.Mode, user, memory);
                    var error = Callbacks.Outcome(Native.orrery_sync_test(Utf8.Encode(Tables.Source), &described, seats, ticks, MatchBridge.PlayPointer));
                    if (source.Refusals.Count > 0) error = Callbacks.GameFault(source.Refusals.Peek());
                    if (error != null) throw error;
                }
            }
            finally
            {
                Callbacks.Release(user);
            }
        }
    }

    internal sealed class Mode
    {
        public string Name;
        public Table Input;
        public Func<Setup, IMatchSimulation> Create;
    }
}
