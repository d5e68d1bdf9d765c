using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using Zoneline;
using Zoneline.Field.V1;
using Zoneline.V1;
using Zoneline.Wire;
using static Checks;
using Type = UnityEngine.AnimatorControllerParameterType;

static class AvatarChecks
{
    sealed class Controls : MonoBehaviour { }

    static byte[] Health(uint hitPoints) => new FieldState { HitPoints = hitPoints }.Encode();

    static FieldState StateOf(ZoneAvatar avatar) => avatar.StateAs(() => new FieldState());

    static Rig Animated()
    {
        var rig = new Rig();
        var controller = new RuntimeAnimatorController();
        foreach (string name in new[] { "Speed", "VelocityX", "VelocityZ" })
        {
            controller.Defined.Add(new AnimatorControllerParameter { name = name, type = Type.Float });
        }
        controller.Defined.Add(new AnimatorControllerParameter { name = "VelocityY", type = Type.Bool });
        controller.Defined.Add(new AnimatorControllerParameter { name = "Animation", type = Type.Int });
        var model = new GameObject();
        model.transform.SetParent(rig.Prefab.transform, false);
        model.AddComponent<Animator>().runtimeAnimatorController = controller;
        return rig.Seat();
    }

    [Check("fills an avatar in and places it before its scripts wake, and then tells them of each new state")]
    static void FilledIn()
    {
        Rig rig = new Rig().Seat();
        string atAwake = null;
        Witness.Woke = woken =>
            atAwake = $"{woken.Id} {woken.DisplayName} {StateOf(woken).HitPoints} {woken.transform.position}";
        var slime = new ObjectInfo { ObjectId = 3, Slot = 2, Name = "Slime", State = Health(60) };
        slime.PosInfo = new PosInfo { X = 300 };
        rig.Hear(new Tick { Spawns = { slime } }).Spawner.TryGetAvatar(3, out ZoneAvatar avatar);
        Same(atAwake, "3 Slime 60 (0, 0, 3)");

        FieldState before = StateOf(avatar);
        Same(StateOf(avatar), before);
        rig.Hear(new Tick { States = { new StateChange { Slot = 2, State = Health(40) } } });
        Sequence(new[] { before.HitPoints, StateOf(avatar).HitPoints }, 60u, 40u);
        Sequence(Rig.HeardBy(avatar), "spawned", "state");
        rig.Hear(new Tick { States = { new StateChange { Slot = 2, State = new byte[] { 8 } } } });
        Throws<System.FormatException>(() => StateOf(avatar));
    }

    [Check("gives another player's velocity and animation to the Animator's parameters, and skips those that it lacks")]
    static void Animates()
    {
        Rig rig = Animated();
        rig.Hear(new Tick { Slots = { 1 }, Dyaw = { 90 }, Danimation = { 4 } }).Run(50);
        for (int tick = 0; tick < 30; tick++) rig.Hear(new Tick { Slots = { 1 }, Dx = { 15 }, Dy = { 20 } }).Run(50);
        Animator animator = rig.Other.animator;
        Near((rig.Other.Velocity - new Vector3(4, 0, 3)).magnitude, 0, 0.01);
        Near(animator.GetFloat("Speed"), 5, 0.01);
        Near(animator.GetFloat("VelocityZ"), 4, 0.01);
        Near(animator.GetFloat("VelocityX"), -3, 0.01);
        Same(animator.GetInteger("Animation"), 4);
        rig.Run(1000);
        Near(animator.GetFloat("Speed"), 0, 0.05);
        Sequence(PlayerLoop.Warnings);
    }

    [Check("keeps the speed of a monster that steps four times a second at its true speed")]
    static void Steady()
    {
        Rig rig = Animated();
        var speeds = new List<float>();
        for (int step = 0; step < 12; step++)
        {
            if (step == 6) speeds.Clear();
            rig.Hear(new Tick { Slots = { 1 }, Dx = { 50 } }).Run(250, () => speeds.Add(rig.Other.Velocity.magnitude));
        }
        Near(speeds.Min(), 2, 0.05);
        Near(speeds.Max(), 2, 0.05);
    }

    [Check("measures the player's own velocity, not counting a correction, and sets their Animator only if asked")]
    static void OwnVelocity()
    {
        Rig rig = Animated();
        System.Action run = () => rig.Local.transform.position += new Vector3(0.03f, 0, 0);
        rig.Run(1500, run);
        Near(rig.Local.Velocity.x, 3, 0.01);
        Same(rig.Local.animator.GetFloat("Speed"), 0);
        rig.Local.animateLocal = true;
        rig.Run(10, run);
        Near(rig.Local.animator.GetFloat("Speed"), 3, 0.01);
        Near(rig.Correct(new PosInfo { X = 4000 }).Run(50).Local.Velocity.magnitude, 0);
    }

    [Check("stands a CharacterController or a capsule on its feet, for the player and for others, unless overridden")]
    static void Feet()
    {
        Rig rig = new Rig();
        rig.Prefab.AddComponent<CharacterController>();
        rig.Seat();
        Near(rig.Local.transform.position.y, 1.08);
        Near(rig.Other.transform.position.y, 1.08);
        rig.Local.GetComponent<CharacterController>().Move(new Vector3(0.2f, 0, 0));
        PosInfo sent = rig.Run(100).Fixture.Moves.Single().PosInfo;
        Sequence(new[] { sent.X, sent.Y, sent.Z }, 100, 20, 0);
        rig.Other.overridePivotHeight = true;
        rig.Other.pivotHeight = 0.25f;
        Near(rig.Run().Other.transform.position.y, 0.25);

        rig = new Rig();
        rig.Prefab.AddComponent<CapsuleCollider>().center = new Vector3(0, 0.25f, 0);
        rig.Prefab.transform.localScale = new Vector3(2, 2, 2);
        Near(rig.Seat().Other.transform.position.y, 1.5);
        rig.Other.GetComponent<CapsuleCollider>().isTrigger = true;
        Near(rig.Run().Other.transform.position.y, 0);
    }

    [Check("glides a driven player with no script, and reports only what a script tries to add along the ground")]
    static void Driven()
    {
        Rig rig = new Rig();
        rig.Prefab.AddComponent<CharacterController>();
        string heard = "";
        rig.Seat().Local.onControlTaken.AddListener(() => heard += "taken");
        rig.Local.onControlReturned.AddListener(() => heard += " returned");
        rig.Correct(new PosInfo { X = 400 }, driven: true).Run(70);
        Near(rig.Local.transform.position.z, 2.5, 0.3);
        Same(rig.Local.Velocity.z > 1, true);
        rig.Run(200, () => rig.Local.transform.position += new Vector3(0, -0.1f, 0));
        Near(rig.Local.transform.position.y, 1.08);
        Same(rig.Fixture.Moves.Count(), 0);
        rig.Run(10, () => rig.Local.transform.position += new Vector3(0, 0, 0.1f));
        Same(rig.Fixture.Moves.Single().PosInfo.X, 410);
        Near(rig.Local.transform.position.z, 4);
        rig.Correct(new PosInfo { X = 400 }).Local.GetComponent<CharacterController>().Move(new Vector3(0, 0, 0.5f));
        Same(rig.Run(100).Fixture.Moves.Last().PosInfo.X, 450);
        Same(heard, "taken returned");
    }

    [Check("corrects a CharacterController for good, keeps the animation, and logs many corrections")]
    static void CorrectsController()
    {
        Rig rig = new Rig();
        rig.Prefab.AddComponent<CharacterController>();
        rig.Seat().Local.Animation = 4;
        rig.Correct(new PosInfo { X = 900 }).Local.GetComponent<CharacterController>().Move(new Vector3(0, 0, 0.5f));
        Near(rig.Local.transform.position.z, 9.5);
        Same(rig.Run(100).Fixture.Moves.Last().PosInfo.Animation, 4u);
        Sequence(Rig.HeardBy(rig.Local), "spawned", "corrected");
        for (int count = 0; count < 20; count++) rig.Correct(new PosInfo());
        Same(PlayerLoop.Warnings.Single().Contains("corrected the player 10 times"), true);
    }

    [Check("ends a CharacterController's fall at a correction, whether the controller or its script keeps the speed")]
    static void EndsFall()
    {
        Rig rig = new Rig();
        rig.Prefab.AddComponent<CharacterController>();
        var controller = rig.Seat().Local.GetComponent<CharacterController>();
        float fallSpeed = 0;
        rig.Local.onCorrected.AddListener(() => fallSpeed = 0);
        var falls = new System.Action[]
        {
            () => controller.Move(Vector3.up * ((controller.velocity.y - 0.1f) * Time.deltaTime)),
            () => controller.Move(Vector3.up * (-(fallSpeed += 0.1f) * Time.deltaTime)),
        };
        foreach (System.Action fall in falls)
        {
            Near(rig.Run(1000, fall).Correct(new PosInfo()).Local.transform.position.y, 1.08);
            rig.Run(PlayerLoop.FrameMs, fall);
            Near(controller.velocity.y, -0.1);
        }
        controller.enabled = false;
        rig.Correct(new PosInfo());
        Sequence(PlayerLoop.Warnings);
    }

    [Check("stops the player's Rigidbody at a correction, and keeps physics and local scripts off everyone else")]
    static void SharedPrefab()
    {
        Rig rig = new Rig();
        rig.Prefab.AddComponent<Rigidbody>();
        rig.Prefab.GetComponent<ZoneAvatar>().localOnly = new Behaviour[] { rig.Prefab.AddComponent<Controls>() };
        ZoneAvatar[] both = { rig.Seat().Local, rig.Other };
        Sequence(both.Select(each => each.GetComponent<Controls>().enabled), true, false);
        Sequence(both.Select(each => each.GetComponent<Rigidbody>().isKinematic), false, true);

        var falling = rig.Local.GetComponent<Rigidbody>();
        falling.velocity = falling.angularVelocity = new Vector3(0, -30, 0);
        rig.Correct(new PosInfo());
        Sequence(new[] { falling.velocity, falling.angularVelocity }, Vector3.zero, Vector3.zero);
        falling.isKinematic = true;
        rig.Correct(new PosInfo());
        Sequence(PlayerLoop.Warnings);
    }
}
