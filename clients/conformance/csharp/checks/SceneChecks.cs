using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.SceneManagement;
using Zoneline;
using static Checks;

static class SceneChecks
{
    /// <summary>Levels 1, 2 and so on have these scenes.</summary>
    static Rig WithScenes(params string[] names)
    {
        var rig = new Rig();
        PlayerLoop.ScenesInBuild.AddRange(new[] { "Town", "Cave" });
        rig.Spawner.gameObject.AddComponent<ZoneScenes>().scenes.AddRange(
            names.Select((name, index) => new ZoneScenes.LevelScene { level = index + 1, scene = name }));
        return rig;
    }

    static void FinishLoading(Rig rig)
    {
        PlayerLoop.FinishLoading();
        rig.Run(20);
    }

    [Check("holds a falling player at the spawn point until the level's scene has loaded, and sends no move")]
    static void Holds()
    {
        Rig rig = WithScenes("Town");
        var events = new List<string>();
        var scenes = rig.Spawner.GetComponent<ZoneScenes>();
        scenes.onLoading.AddListener(() => events.Add("loading"));
        scenes.onLoaded.AddListener(() => events.Add("loaded"));
        rig.Prefab.AddComponent<CharacterController>();
        var controller = rig.Seat().Local.GetComponent<CharacterController>();
        rig.Run(1000, () => controller.Move(new Vector3(0, -0.5f, 0)));
        Near(controller.transform.position.y, 1.08);
        Sequence(events, "loading");

        FinishLoading(rig);
        Same(SceneManager.GetActiveScene().name, "Town");
        Same(rig.Fixture.Moves.Count(), 0);
        Sequence(Rig.HeardBy(rig.Local), "spawned", "corrected");
        controller.Move(new Vector3(0, 0, 0.1f));
        Same(rig.Run(100).Fixture.Moves.Single().PosInfo.X, 110);
        Same(rig.Enter(1).Fixture.Client.Loading, false);
        Sequence(events, "loading", "loaded");
    }

    [Check("ends with only the last level's scene when the player moves on during a load")]
    static void MovesOn()
    {
        Rig rig = WithScenes("Town", "Cave").Seat().Enter(2).Run();
        FinishLoading(rig);
        FinishLoading(rig);
        Same(rig.Fixture.Client.Loading, true);
        FinishLoading(rig);
        Sequence(PlayerLoop.LoadedScenes, "Start", "Cave");
        Same(rig.Fixture.Client.Loading, false);

        FinishLoading(rig.Enter(3).Run());
        Sequence(PlayerLoop.LoadedScenes, "Start");
        Same(rig.Fixture.Client.Loading, false);
    }

    [Check("names a scene that is not in the build, and one that it cannot unload, and goes on to the next level")]
    static void BadScenes()
    {
        Rig rig = WithScenes("Start", "Typo", "Cave").Seat().Run(20);
        Same(rig.Fixture.Client.Loading, false);
        Same(rig.Enter(2).Run(100).Fixture.Client.Loading, true);
        Sequence(
            PlayerLoop.Warnings,
            "Zoneline: scene Start stays loaded, since the connection is in it",
            "Zoneline: scene Typo is not in the build, so the player cannot move");
        FinishLoading(rig.Enter(3).Run(20));
        Same(rig.Fixture.Client.Loading, false);
    }
}
