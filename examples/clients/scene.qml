// A Qt Quick scene with what its renderer does differently: batches, text, clipping by stencil, layers and a canvas.
import QtQuick

Window {
    width: 400; height: 300; visible: true

    Rectangle {
        anchors.fill: parent
        gradient: Gradient {
            GradientStop { position: 0; color: "steelblue" }
            GradientStop { position: 1; color: "wheat" }
        }
    }
    Repeater {
        model: 12
        Rectangle {
            x: 10 + index * 31; y: 20; width: 40; height: 40; radius: index * 2; rotation: index * 10
            color: Qt.hsla(index / 12, 0.8, 0.5, 0.7); border.color: "black"; antialiasing: true
        }
    }
    Rectangle {
        x: 30; y: 110; width: 130; height: 90; rotation: 20; clip: true
        Text { text: "Clipped"; font.pixelSize: 48; color: "darkred" }
    }
    Item {
        x: 200; y: 90; width: 180; height: 100; opacity: 0.8
        layer.enabled: true; layer.samples: 4
        Rectangle { anchors.centerIn: parent; width: 120; height: 50; rotation: -15; color: "seagreen" }
        Text { anchors.centerIn: parent; text: "In a layer"; color: "white"; renderType: Text.NativeRendering }
    }
    Canvas {
        y: 220; width: 400; height: 80
        onPaint: {
            const context = getContext("2d")
            for (let x = 0; x < width; x += 4) context.lineTo(x, 40 + 30 * Math.sin(x / 20))
            context.stroke()
        }
    }
}
