using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Orrery;
using Orrery.Generated;
using static Check;
using Record = Orrery.Generated.Record;

static class Objects
{
    static readonly Game game = new Game(Schema.Tables).PinMasters<Walker>(Pin.Host).BeWaryOf<Lamp>().AddSpace(new ObjectSpace
    {
        Name = "sight", Publishers = new[] { "Lamp" }, Subscribers = new[] { "Eye" }, Fields = new[] { "room" }, Match = SpaceMatch.Room, Cells = SpaceCells.Rooms,
    });

    static string Show(Record r) => string.Join("|", typeof(Record).GetFields().Select(field => field.GetValue(r)).Select(
        value => value is Array list ? string.Join(",", list.Cast<object>()) : FormattableString.Invariant($"{value}")));

    public static void ArePassedBetweenStations()
    {
        Station ada = Hosting(game), bo = Joining(game, ada);
        var heard = new List<string>();
        bo.Objects.Called += call => heard.Add(call.Is<CrateKnock>() && call.From == ada.Status.Player ? $"{call.As<CrateKnock>().Times} knocks" : "?");
        ada.Objects.Called += call => heard.Add(call.As<CrateRattle>().Words);
        ada.Objects.Changed += change => heard.Add($"{change.Dataset} {change.As<Crate>().Open}");
        ada.Objects.Gained += id => heard.Add($"gained {id}");
        bo.Objects.Lost += id => heard.Add($"lost {id}");

        var chest = ObjectId.None;
        Until(() => bo.Objects.TryCreate(new Chest { Label = "tea", Gold = 5 }, out chest, bo.Status.Player, persistent: true));
        Until(() => ada.Draw().World.Find(chest) != null);
        var info = ada.Objects.Find(chest).Value;
        True(info.Master == bo.Status.Player && info.Persistent && !info.Mine && info.Replica.Owner == bo.Status.Player);
        True(info.Replica.Is<Crate>() && !info.Replica.Is<Walker>() && info.Replica.As<Crate>().Label == "tea" && info.Replica.As<Chest>().Gold == 5);
        Throws<InvalidCastException>(() => info.Replica.As<Walker>());
        Fails(ErrorCode.Forbidden, "master", () => ada.Objects.Write(chest, Chest.Default));

        bo.Objects.Write(chest, new Chest { Open = true });
        bo.Objects.Call(chest, new CrateRattle { Words = "clink" });
        ada.Objects.Call(chest, new CrateKnock { Times = 3 });
        Until(() => heard.Contains("lid True") && heard.Contains("clink") && heard.Contains("3 knocks"));
        ada.Objects.Take(chest);
        Until(() => heard.Contains($"gained {chest}") && heard.Contains($"lost {chest}"));

        var crate = ada.Objects.Create(Crate.Default);
        ada.Objects.Attach(crate, chest);
        ada.Objects.SetOwner(crate, ada.Status.Player);
        ada.Objects.Give(chest, bo.Status.Player);
        Until(() => bo.Objects.Find(crate)?.Mine == true && bo.Objects.Find(crate).Value.Parent == chest);
        Equal(ada.Status.Player, bo.Objects.Find(crate).Value.Replica.Owner);
        bo.Objects.Destroy(crate);
        Until(() => ada.Objects.Find(crate) == null);
        Fails(ErrorCode.Unknown, "", () => ada.Objects.Destroy(crate));

        Spaces(ada, bo);
        EveryType(ada, bo, chest);
    }

    static void Spaces(Station ada, Station bo)
    {
        ObjectId far = ada.Objects.Create(new Lamp { Room = 2 }), near = ada.Objects.Create(new Lamp { Room = 1 });
        bo.Objects.Create(new Eye { Room = 1 }, bo.Status.Player);
        Until(() => bo.Objects.All().Find(near) != null);
        True(bo.Objects.Find(far) == null);
        ada.Objects.SetAlwaysVisible(far, true);
        Until(() => bo.Objects.Find(far) != null);

        Throws<InvalidCastException>(() => ada.Objects.Write(far, Walker.Default));
        Throws<InvalidCastException>(() => ada.Objects.Call(far, CrateKnock.Default));
        Fails(ErrorCode.Forbidden, "", () => bo.Objects.Create(Walker.Default));
    }

    static void EveryType(Station ada, Station bo, ObjectId crate)
    {
        var full = new Record
        {
            X = -3.25f, Side = Side.DarkBlue, Aim = (float)Math.PI, Default_ = -2, Name = "añob", Table = -4999999999, Sides = new[] { Side.DarkBlue, Side.Red },
            Owner = (PlayerId)ulong.MaxValue, Goal = (PlaceId)65535, Far = 999999 + 1 / 1024d, Path = new[] { 0.5f, 9 }, Crew = new[] { (PlayerId)7 },
            Flags = new[] { false, true, true }, TargetID = uint.MaxValue, Crate = crate, Shots = 9,
        };
        Equal("True|1.5|DarkBlue|1.570796|-5|Zoë|4999999999||None|None|-0.5||||0|None|7", Show(Record.Default));
        foreach (var sent in new[] { Record.Default, full })
        {
            var id = ada.Objects.Create(sent);
            Until(() => bo.Objects.Find(id) != null);
            Equal(Show(sent), Show(bo.Objects.Find(id).Value.Replica.As<Record>()));
        }

        Fails(ErrorCode.Invalid, "Record.Name holds at most 5 bytes of UTF-8, not 6", () => ada.Objects.Create(new Record { Name = "ééé" }));
        Fails(ErrorCode.Invalid, "Record.Name cannot hold a zero", () => ada.Objects.Create(new Record { Name = "a\0b" }));
        Fails(ErrorCode.Invalid, "Record.Crew holds at most 2 items, not 3", () => ada.Objects.Create(new Record { Crew = new PlayerId[3] }));
        Fails(ErrorCode.Invalid, "Record.X is NaN", () => ada.Objects.Create(new Record { X = float.NaN }));
    }

    public static void MastersFollowTheirOwners()
    {
        var near = new Game(Schema.Tables).KeepMastersNearOwners();
        Station ada = Hosting(near), bo = Joining(near, ada);
        var crate = ada.Objects.Create(Crate.Default, bo.Status.Player);
        Until(() => bo.Objects.Find(crate)?.Mine == true);
    }

    // Whatever a stranger's bytes are read as, the library must take it back.
    public static void ADamagedRecordIsRefusedOrSound()
    {
        var saved = new MemoryStream();
        new BinaryWriter(saved).WriteRecord(Record.Default);
        Equal(Show(Record.Default), Show(Read(saved.ToArray())));
        Throws<EndOfStreamException>(() => Read(saved.ToArray().Skip(1).ToArray()));
        var ada = Hosting(game);
        var id = ada.Objects.Create(Record.Default);
        int refused = 0;
        for (int at = 0; at < saved.Length; at++)
        {
            byte[] damaged = saved.ToArray();
            for (int i = at; i < Math.Min(at + 2, damaged.Length); i++) damaged[i] = 0xff;
            try { ada.Objects.Write(id, Read(damaged)); }
            catch (InvalidDataException) { refused++; }
        }
        True(refused > 0 && refused < saved.Length);
    }

    static Record Read(byte[] saved) => new BinaryReader(new MemoryStream(saved)).ReadRecord<Record>();
}
